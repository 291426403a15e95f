import { Session } from '../../src/engine/session/session.ts';

/** A host with no browser. The test plays the page: it tells `listener` what happens, and `obey` gets each command. */
export class MemoryHost {
  listener;
  session = new Session(this);
  commands = [];
  /** Returns false to leave a command that has `ask` unanswered. */
  obey: (command, doc) => unknown = () => {};
  onNavigate: (url, arrival) => void = () => {};
  #last = 0;

  connect(listener) {
    this.listener = listener;
  }

  send(doc, command) {
    if (!this.session.model.documents.get(doc)?.open) return false;
    this.commands.push(command);
    if (this.obey(command, doc) !== false && command.ask) this.emit(doc, [], command.ask);
    return true;
  }

  navigate(url, arrival) {
    this.onNavigate(url, arrival);
  }

  /** Sends events as the hook does: as text, which is validated on arrival. */
  emit(doc, events, answers?) {
    this.listener.received(doc, JSON.stringify({ last: (this.#last += events.length), events, answers }));
  }

  /** Takes the place of an EventLog for the helpers that script a page, so that their events reach the session. */
  get log() {
    const { session, listener } = this;
    return {
      get model() {
        return session.model;
      },
      record: (doc, event) => {
        const { type, time: _, frame, ...info } = event;
        if (type === 'document-opened') listener.opened(doc, frame, info);
        else if (type === 'document-closed') listener.closed(doc);
        else this.emit(doc, [event]);
      },
    };
  }
}
