//! Reaching a host, and showing it an invite.

use std::time::Duration;

use farscroll_table::{Greeting, Rebuff};
use futures_timer::Delay;

use super::{Frame, within};
use crate::system::{self, Socket};
use crate::{Error, Invite, limits};

/// The connection, and the host's answer.
pub(super) async fn greet(invite: &Invite, greeting: &Greeting) -> Result<(Socket, String), Error> {
    let silent = || invite.unreachable("it does not answer; check the address, and any firewall on the way");
    let mut socket = within(limits::GREETING, system::connect(invite)).await.ok_or_else(silent)??;
    let answer = async {
        system::speak(&mut socket, Frame::Text(greeting.to_string())).await?;
        system::listen(&mut socket).await
    };
    let Some(Frame::Text(answer)) = answer.await else {
        return Err(invite.unreachable("it closed the connection"));
    };
    Rebuff::in_message(&answer).map_or(Ok((socket, answer)), |rebuff| Err(rebuff.into()))
}

/// It gives up only when the host itself says no.
pub(super) async fn greet_until_answered(
    invite: &Invite,
    greeting: &Greeting,
) -> Result<(Socket, String), Error> {
    let mut pause = Duration::from_millis(50);
    loop {
        Delay::new(pause).await;
        match greet(invite, greeting).await {
            Err(Error::Unreachable { .. } | Error::Untrusted { .. }) => {
                pause = (pause * 2).min(Duration::from_secs(2))
            }
            answered => return answered,
        }
    }
}
