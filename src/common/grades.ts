// The model and the library's public types share these.
export type Severity = 'error' | 'warning' | 'info';

/** `proven`: one thing ran inside the other. `inferred`: they are tied only by time. */
export type Link = 'proven' | 'inferred';
