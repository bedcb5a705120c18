//! A scripted model server on loopback, for the real agent CLIs to talk to.

mod http;
mod request;
mod wire;

use std::io::{self, Write};
use std::net::{Shutdown, SocketAddr, TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::thread;

pub use request::{Request, Wire};

/// The model's answer to one request. A success counts 100 tokens in and 20 out.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Reply {
    /// A final answer.
    Text(String),
    /// A call of the CLI's shell tool with this command.
    Shell(String),
    /// A call of one of the CLI's tools. For Codex, `SPACE.NAME` names a tool in a namespace, and
    /// `exec` takes its JavaScript as a string.
    Call(String, serde_json::Value),
    /// This reply, from a provider that bills it beyond a subscription which resets in 2096.
    Billed(Box<Reply>),
    /// Claude's weekly limit for Opus alone.
    OpusLimit {
        /// When it lifts, in seconds since 1970.
        resets_at: u64,
    },
    /// A subscription's limit.
    UsageLimit {
        /// When it lifts, in seconds since 1970.
        resets_at: u64,
    },
    /// HTTP 401.
    Unauthorized,
    /// HTTP 529 or 503.
    Overloaded,
    /// The headers of a stream, and then nothing.
    Stall,
}

impl Reply {
    /// The usual turn: one command, and `Done.` once its result has come back.
    pub fn shell_then_done(request: &Request, command: &str) -> Self {
        if request.tool_results().is_empty() {
            Self::Shell(command.into())
        } else {
            Self::Text("Done.".into())
        }
    }
}

/// A server that asks a closure for each reply. It stops when it is dropped.
pub struct ModelServer {
    address: SocketAddr,
    shared: Arc<Shared>,
}

type Script = Box<dyn FnMut(&Request) -> Reply + Send>;

struct Shared {
    script: Mutex<Script>,
    requests: Mutex<Vec<Request>>,
    stalled: Mutex<Vec<TcpStream>>,
    stopped: AtomicBool,
}

impl ModelServer {
    /// Starts on a free port. A request that offers no tools is a side request, such as for a
    /// title: it gets a stock answer, and neither `script` nor the record sees it.
    pub fn start(script: impl FnMut(&Request) -> Reply + Send + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let shared = Arc::new(Shared {
            script: Mutex::new(Box::new(script)),
            requests: Mutex::default(),
            stalled: Mutex::default(),
            stopped: AtomicBool::new(false),
        });
        let server = Self { address: listener.local_addr().unwrap(), shared: Arc::clone(&shared) };
        thread::spawn(move || {
            for stream in
                listener.incoming().flatten().take_while(|_| !shared.stopped.load(Ordering::SeqCst))
            {
                let shared = Arc::clone(&shared);
                // An error here is a client that went away.
                thread::spawn(move || shared.serve(stream));
            }
        });
        server
    }

    /// Its address, as `http://127.0.0.1:PORT`.
    pub fn url(&self) -> String {
        format!("http://{}", self.address)
    }

    /// The requests that the script has been asked about, in order.
    pub fn requests(&self) -> Vec<Request> {
        self.shared.requests.lock().unwrap().clone()
    }
}

impl Drop for ModelServer {
    fn drop(&mut self) {
        self.shared.stopped.store(true, Ordering::SeqCst);
        // The listener looks at the flag when a connection wakes it.
        let _ = TcpStream::connect(self.address);
        for stream in self.shared.stalled.lock().unwrap().drain(..) {
            let _ = stream.shutdown(Shutdown::Both);
        }
    }
}

impl Shared {
    fn serve(&self, mut stream: TcpStream) -> io::Result<()> {
        let Some(request) = Request::new(http::read(&stream)?) else {
            return stream.write_all(http::response(404, "application/json", "", "{}").as_bytes());
        };
        let (reply, number) = if request.tools().is_empty() {
            (Reply::Text("Scripted".to_owned()), 0)
        } else {
            let mut script = self.script.lock().unwrap();
            let mut requests = self.requests.lock().unwrap();
            requests.push(request.clone());
            let number = requests.len();
            drop(requests);
            (script(&request), number)
        };
        stream.write_all(wire::response(&request, &reply, number).as_bytes())?;
        if reply == Reply::Stall {
            self.stalled.lock().unwrap().push(stream);
        }
        Ok(())
    }
}
