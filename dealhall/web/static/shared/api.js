// Calls the server that the page came from.

/** `status` is 0 if the server could not be reached. `message` is fit to show. */
export class ApiError extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

function unreachable(error) {
  throw error.name === "AbortError" ? error : new ApiError(0, "The server cannot be reached.");
}

/** A POST if there is a `body`, and otherwise a GET. */
export async function request(path, { token, body, signal } = {}) {
  const headers = token ? { authorization: `Bearer ${token}` } : {};
  const sent = body === undefined ? {} : { method: "POST", body: JSON.stringify(body) };
  let response;
  try {
    response = await fetch(path, { headers, signal, ...sent });
  } catch (error) {
    unreachable(error);
  }
  if (response.ok) return response;
  const { error } = await response.json().catch(() => ({}));
  throw new ApiError(response.status, error ?? `The server answered ${response.status}.`);
}

export async function api(path, options) {
  return (await request(path, options)).json().catch(unreachable);
}
