// Sending many adds and writes in few calls.
import { create } from "@bufbuild/protobuf";
import { BezialError, InvalidArgument } from "./errors.js";
import * as pb from "./generated/bezial/v1/memory_pb.js";
import type { Add, Write } from "./options.js";
import { plain } from "./plain.js";
import { build } from "./requests.js";
import type { Receipt } from "./results.js";
import { Retries } from "./retries.js";
import type { Session } from "./session.js";
import { fromItem, isRetryable } from "./status.js";

const CHUNK_ITEMS = 1_000;
const CHUNK_BYTES = 4 * 2 ** 20;
const DAILY_NOTE = /^[^/]+\/\d{4}-\d\d-\d\d(\.private)?(\.\d+)?\.md$/;

type Items = Iterable<Add | Write> | AsyncIterable<Add | Write>;
/** Items by their position among the caller's. */
type Chunk = Map<number, pb.BatchItem>;

export class Batch {
  readonly #session: Session;
  readonly #request: pb.BatchWriteRequest;
  readonly #results: (Receipt | BezialError)[] = [];
  #answered = false;

  constructor(session: Session, space: string) {
    this.#session = session;
    this.#request = build(pb.BatchWriteRequestSchema, { space }, {});
  }

  async run(items: Items): Promise<(Receipt | BezialError)[]> {
    if (!items || typeof items !== "object" || !(Symbol.iterator in items || Symbol.asyncIterator in items)) {
      throw new InvalidArgument("items must be an iterable of { text } and { path, content }.");
    }
    let stoppedBy: BezialError | undefined;
    for await (const chunk of this.#chunks(items)) {
      // After a failure, later writes are not sent: they could overtake those whose fate is unknown.
      stoppedBy ??= await this.#send(chunk);
      if (stoppedBy) {
        this.#fail(chunk, stoppedBy);
      }
    }
    return this.#results;
  }

  async *#chunks(items: Items): AsyncGenerator<Chunk> {
    let chunk: Chunk = new Map();
    let bytes = 0;
    let position = -1;
    for await (const item of items) {
      position += 1;
      const message = batchItem(item);
      if (message instanceof InvalidArgument) {
        this.#results[position] = message;
        continue;
      }
      const size = sizeOf(message);
      if (chunk.size === CHUNK_ITEMS || (chunk.size && bytes + size > CHUNK_BYTES)) {
        yield chunk;
        chunk = new Map();
        bytes = 0;
      }
      chunk.set(position, message);
      bytes += size;
    }
    if (chunk.size) {
      yield chunk;
    }
  }

  /** Takes each item out of the chunk once it has its result. Returns what stopped the rest. */
  async #send(chunk: Chunk): Promise<BezialError | undefined> {
    let retries = new Retries(this.#session);
    try {
      for (;;) {
        const waiting = chunk.size;
        const error = await this.#attempt(chunk);
        if (!error) {
          return undefined;
        }
        retries = chunk.size < waiting ? new Retries(this.#session) : retries;
        await retries.pauseOrThrow(error);
      }
    } catch (error) {
      if (error instanceof BezialError && error.reason === "TOO_LARGE") {
        this.#fail(chunk, error); // an item that large has a chunk to itself
        return undefined;
      }
      if (error instanceof BezialError && this.#answered) {
        return error;
      }
      throw error;
    }
  }

  /** Returns the error of the last item that is worth sending again, if there is one. */
  async #attempt(chunk: Chunk): Promise<BezialError | undefined> {
    const request = { ...this.#request, items: [...chunk.values()] };
    const { results } = await this.#session.call(pb.MemoryService.method.batchWrite, request);
    this.#answered = true;
    const writtenLater = new Set<string>();
    let retry: BezialError | undefined;
    for (const [position, item] of [...chunk].reverse()) {
      const outcome = outcomeOf(results.pop());
      if (isRetryable(outcome) && !writtenLater.has(documentOf(item))) {
        retry ??= outcome;
        continue;
      }
      if (!(outcome instanceof BezialError)) {
        writtenLater.add(documentOf(item));
      }
      this.#results[position] = outcome;
      chunk.delete(position);
    }
    return retry;
  }

  #fail(chunk: Chunk, error: BezialError): void {
    for (const position of chunk.keys()) {
      this.#results[position] = error;
    }
  }
}

function batchItem(given: unknown): pb.BatchItem | InvalidArgument {
  if (!given || typeof given !== "object") {
    return new InvalidArgument("An item must be { text } or { path, content }.");
  }
  try {
    return create(pb.BatchItemSchema, {
      item: "text" in given ? addItem(given as Add) : writeItem(given as Write),
    });
  } catch (error) {
    if (error instanceof InvalidArgument) {
      return error;
    }
    throw error;
  }
}

function addItem({ text, ...options }: Add): pb.BatchItem["item"] {
  return { case: "add", value: build(pb.AddRequestSchema, { space: "", text }, options) };
}

function writeItem({ path, content, ...options }: Write): pb.BatchItem["item"] {
  return { case: "write", value: build(pb.WriteRequestSchema, { space: "", path, content }, options) };
}

function outcomeOf(reply: pb.BatchResult | undefined): Receipt | BezialError {
  switch (reply?.result.case) {
    case "receipt":
      return plain(pb.ReceiptSchema, reply.result.value) as Receipt;
    case "error":
      return fromItem(reply.result.value);
    default:
      return new BezialError("The server gave no result for this item.");
  }
}

function sizeOf({ item }: pb.BatchItem): number {
  return Buffer.byteLength((item.case === "write" ? item.value.content : item.value?.text) ?? "");
}

/** The server chooses where an add goes, so all daily notes count as one document, "". */
function documentOf({ item }: pb.BatchItem): string {
  return item.case === "write" && !DAILY_NOTE.test(item.value.path) ? item.value.path.normalize("NFC") : "";
}
