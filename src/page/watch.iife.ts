import { Channel, createSender } from '../events/channel.ts';

const send = createSender();

// Runs only on watched origins, to tell the hook so. Chrome may run the two scripts in either order.
document.addEventListener(Channel.started, () => send(Channel.watch), { once: true });
send(Channel.watch);
