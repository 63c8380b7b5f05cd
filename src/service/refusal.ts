type Status = 400 | 401 | 403 | 404 | 409 | 413 | 423;

/** A request that the service turns down. The message names the cause and the remedy, and goes to the caller. */
export class Refusal extends Error {
  constructor(
    readonly status: Status,
    message: string,
  ) {
    super(message);
  }
}

export function refuse(status: Status, message: string): never {
  throw new Refusal(status, message);
}
