use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;

use automator_testkit::{ModelServer, Reply};

const WITH_TOOLS: &str = r#"{"model":"m","stream":true,"tools":[{"name":"Bash"}]}"#;

fn post(server: &ModelServer, path: &str, body: &str) -> TcpStream {
    let mut stream = TcpStream::connect(server.url().trim_start_matches("http://")).unwrap();
    write!(stream, "POST {path} HTTP/1.1\r\nContent-Length: {}\r\n\r\n{body}", body.len()).unwrap();
    stream
}

fn answer(mut stream: impl Read) -> String {
    let mut text = String::new();
    stream.read_to_string(&mut text).unwrap();
    text
}

#[test]
fn answers_in_the_shape_that_was_asked_for() {
    let server = ModelServer::start(|request| Reply::shell_then_done(request, "make"));
    for (path, body, words) in [
        ("/v1/messages?beta=true", WITH_TOOLS, "event: message_stop"),
        ("/v1/responses", WITH_TOOLS, "tools.exec_command"),
        ("/v1beta/models/m:streamGenerateContent?alt=sse", WITH_TOOLS, "run_shell_command"),
        ("/v1/messages", "{}", r#""stop_reason":"end_turn""#),
        ("/other", "{}", "404"),
    ] {
        let text = answer(post(&server, path, body));
        assert!(text.contains(words), "{path}: {text}");
    }
    assert_eq!(server.requests().len(), 3);
}

#[test]
fn a_stall_holds_one_stream_until_the_server_stops() {
    let mut replies = [Reply::Stall, Reply::Unauthorized].into_iter();
    let server = ModelServer::start(move |_| replies.next().unwrap());
    let mut stalled = BufReader::new(post(&server, "/v1/messages", WITH_TOOLS));
    assert!(stalled.fill_buf().unwrap().starts_with(b"HTTP/1.1 200"));
    assert!(answer(post(&server, "/v1/messages", WITH_TOOLS)).starts_with("HTTP/1.1 401"));
    drop(server);
    assert!(answer(stalled).ends_with("\r\n\r\n"));
}
