/** A value that holds for as long as some work is on the stack. */
export class Scoped<Value> {
  current: Value | undefined;

  during<Result>(value: Value, work: () => Result): Result {
    const outer = this.current;
    this.current = value;
    try {
      return work();
    } finally {
      this.current = outer;
    }
  }
}
