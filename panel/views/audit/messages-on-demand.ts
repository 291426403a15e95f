import type { Watcher } from '../../../src/engine/audit/watchers/watcher.ts';
import type { Model } from '../../../src/engine/model/types.ts';

/** Loads the MCP rules at the first message. The audit's pass waits for them, so it is never complete without them. */
export function watchMessagesOnDemand(model: Model): Watcher {
  let loading: Promise<unknown> | undefined;
  let loaded: Watcher | Error | undefined;
  return {
    *catchUp() {
      if (model.messages.length === 0) return;
      loading ??= import('../../../src/engine/audit/watchers/messages.ts').then(
        ({ watchMessages }) => (loaded = watchMessages(model)),
        (cause: unknown) => (loaded = new Error('The MCP rules could not be loaded.', { cause })),
      );
      for (;;) {
        if (loaded instanceof Error) throw loaded;
        if (loaded) break;
        yield;
      }
      yield* loaded.catchUp();
    },
    findings: () => (loaded instanceof Error ? [] : (loaded?.findings() ?? [])),
  };
}
