import { Channel, send } from '../protocol/channel.ts';

// Runs only on watched origins, to tell the hook so. Chrome may run the two scripts in either order.
document.addEventListener(Channel.started, () => send(Channel.watch), { once: true });
send(Channel.watch);
