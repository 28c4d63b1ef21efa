// The one HTTP/2 connection of a client. While no call is open, it does not keep the process alive.
import { readFileSync } from "node:fs";
import { Code, ConnectError, type Transport } from "@connectrpc/connect";
import { createGrpcTransport, Http2SessionManager } from "@connectrpc/connect-node";
import { InvalidArgument } from "./errors.js";
import type { ClientOptions } from "./options.js";

const ADDRESS = /^(?:[\w.-]+|\[[\da-f:.]+\]):\d+$/i;
const LARGEST_MESSAGE_BYTES = 128 * 2 ** 20;
const CONNECT_MS = 5_000;
// Pings are how a quiet stream learns that the server has vanished.
const PING_MS = 20_000;
// Node refuses new streams once a connection buffers this much. Its default is less than one document.
const BUFFER_MEGABYTES = 2_048;
const OFF = ["", "0", "false", "no", "off"];

export class Connection {
  readonly transport: Transport;
  /** Whether the server has ever accepted a connection. */
  reached = false;
  readonly #manager: Http2SessionManager;

  constructor(address: unknown, tls: unknown = tlsFromEnvironment()) {
    if (typeof address !== "string" || !ADDRESS.test(address) || !URL.canParse(`http://${address}`)) {
      throw new InvalidArgument(
        'The address must be HOST:PORT, as in new Client("127.0.0.1:7411", { token }).',
      );
    }
    const baseUrl = `${tls ? "https" : "http"}://${address}`;
    const socket = { maxSessionMemory: BUFFER_MEGABYTES, ca: authorities(tls) };
    this.#manager = new Http2SessionManager(baseUrl, { pingIntervalMs: PING_MS }, socket);
    this.transport = createGrpcTransport({
      baseUrl,
      sessionManager: this.#manager,
      readMaxBytes: LARGEST_MESSAGE_BYTES,
    });
  }

  async open(withinMs: number): Promise<void> {
    if (["open", "idle"].includes(this.#manager.state())) {
      return;
    }
    const giveUp = () => this.#manager.abort(new ConnectError("connecting timed out", Code.Unavailable));
    const timer = setTimeout(giveUp, Math.min(withinMs, CONNECT_MS));
    const state = await this.#manager.connect();
    clearTimeout(timer);
    if (state === "error") {
      const cause = ConnectError.from(this.#manager.error() ?? "");
      throw new ConnectError(cause.rawMessage || "cannot connect", Code.Unavailable);
    }
    this.reached = true;
  }

  close(): void {
    this.#manager.abort();
  }
}

function tlsFromEnvironment(): ClientOptions["tls"] {
  const { BEZIAL_TLS = "", BEZIAL_TLS_CA } = process.env;
  if (!BEZIAL_TLS_CA) {
    return !OFF.includes(BEZIAL_TLS.toLowerCase());
  }
  try {
    return { ca: readFileSync(BEZIAL_TLS_CA) };
  } catch (error) {
    throw new InvalidArgument(`BEZIAL_TLS_CA must name a PEM file. ${error}`);
  }
}

function authorities(tls: unknown): Buffer | undefined {
  if (typeof tls === "boolean") {
    return undefined;
  }
  const ca = (tls as Extract<ClientOptions["tls"], object> | null)?.ca;
  const pem = typeof ca === "string" || ca instanceof Uint8Array ? Buffer.from(ca) : undefined;
  if (!pem?.includes("-----BEGIN")) {
    throw new InvalidArgument(
      "No PEM certificate was given. tls is true, or { ca } with a PEM file's contents.",
    );
  }
  return pem;
}
