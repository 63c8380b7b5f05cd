export interface Sql {
  /** One statement. */
  query<Row>(text: string, values?: readonly unknown[]): Promise<Row[]>;
  /** Any number of statements, with no values. Gives the last one's rows. */
  script(text: string): Promise<unknown[]>;
}

/** PostgreSQL, in this process or elsewhere. */
export interface Connection extends Sql, AsyncDisposable {
  /** `work` must use only `tx`: the embedded database has one connection, and would wait for itself. */
  transaction<T>(work: (tx: Sql) => Promise<T>): Promise<T>;
  /** Notifications can be missed, so they only cut a wait short. */
  listen(channel: string, notified: () => void): Promise<void>;
}
