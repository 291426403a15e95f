import { type Credential, credentialsIn } from '../../common/credentials.ts';
import { memoize } from '../../common/maps.ts';
import { secretTest } from '../form/secrets.ts';
import type { EventLog } from '../log/event-log.ts';
import { valueOf } from '../model/snapshots.ts';
import type { CallRow, Tool } from '../model/types.ts';

const secretTestOf = memoize((tool: Tool) => secretTest(tool.inputSchema, tool.passwords));

/** The credentials among a call's arguments, which its tool's schema may mark under any name. */
export function secretArguments({ input, tool }: Pick<CallRow, 'input' | 'tool'>): Credential[] {
  return credentialsIn(valueOf(input), tool && secretTestOf(tool));
}

/** Those that the caller sent, and those that the person put in their place while the call was held. */
function allSecretArguments({ input, override, tool }: CallRow): Credential[] {
  return [input, override?.input].flatMap((given) => (given ? secretArguments({ input: given, tool }) : []));
}

/** In `{ password: "is required" }` and `{ auth: { state: "active" } }`, the words are no secret elsewhere. */
function isWorthFollowing({ format, value, isInherited }: Credential): boolean {
  return format !== undefined || /^\S*\d\S*$/.test(value) || (!isInherited && !/\s/.test(value));
}

/** The credentials that a log holds, so that `maskCredentials` also finds them where a message repeats them. */
export function knownCredentials({ events, model }: Pick<EventLog, 'events' | 'model'>): Credential[] {
  return [
    // What a probe makes up is no secret, and may be any common word.
    ...model.made.flatMap((row) => (row.kind === 'call' && row.caller !== 'probe' ? allSecretArguments(row) : [])),
    ...events.flatMap((event) =>
      'definition' in event || event.type === 'call-start' ? [] : credentialsIn(event).filter(isWorthFollowing),
    ),
  ];
}
