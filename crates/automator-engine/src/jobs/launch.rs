//! Runs an agent to its end, be it a program or a function of this process.

use automator_agents::{Channel, Exit, Reader, Report};
use automator_core::{Event, Worker};
use automator_supervisor::{Ending, Session};

use crate::item_context::ItemContext;
use crate::{Error, Order, Result};

/// Launches the attempt's agent or adopts it. `order` is called only for a launch, and `has_begun`
/// says that a process has been started already.
pub(super) fn run_agent<'a>(
    context: &ItemContext,
    worker: &Worker,
    has_begun: bool,
    order: impl Fn() -> Result<Order<'a>>,
) -> Result<(Ending, Report)> {
    let agents = &context.engine.agents;
    if agents.is_in_process(worker) && !has_begun {
        context.wait_for_go_ahead()?;
        return Ok(read_answer(agents.call(&order()?).map_err(Error::Launch)?));
    }
    let launch = || agents.launch(&order()?).map_err(Error::Launch);
    let end = context.run_session(&Session::at(context.folder()), "", launch)?;
    if let Some(limit) = end.report.paid_past.clone() {
        let (item, worker) = (context.state.item.id.clone(), worker.clone());
        let limit = (end.ending == Ending::PaidUse).then_some(limit);
        context.outbox.tell(Event::PaidUse { item, worker, limit }.into());
    }
    Ok((end.ending, end.report))
}

/// Reads the words of an agent in this process as those of a command.
fn read_answer(answer: std::result::Result<String, String>) -> (Ending, Report) {
    let code = i32::from(answer.is_err());
    let mut reader = Reader::default();
    let (Ok(words) | Err(words)) = answer;
    reader.feed(Channel::Stdout, words.as_bytes());
    let report =
        reader.finish(Exit::Code(code), jiff::Timestamp::now(), jiff::tz::TimeZone::system);
    (Ending::Exited(code), report)
}
