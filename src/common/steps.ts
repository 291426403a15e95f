/** Long work that pauses after each small step, so that its caller decides how much to do at a time. */
export type Steps<Result = void> = Generator<void, Result, void>;

export function finish<Result>(steps: Steps<Result>): Result {
  for (;;) {
    const step = steps.next();
    if (step.done) return step.value;
  }
}
