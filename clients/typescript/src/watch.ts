import { MemoryService, type WatchRequest, WatchResponseSchema } from "./generated/bezial/v1/memory_pb.js";
import { plain } from "./plain.js";
import type { Change, Watch } from "./results.js";
import type { Session } from "./session.js";

/** Resolves once the server has fixed where the stream starts. */
export async function openWatch(session: Session, request: WatchRequest): Promise<Watch> {
  const closer = new AbortController();
  const messages = session.stream(MemoryService.method.watch, request, {
    endless: true,
    stop: closer.signal,
  });
  const start = await messages.next();
  session.checkOpen();
  // The request always holds the position, so a stream that opens again resumes there.
  request.afterSequence = start.value?.sequence;
  return {
    get sequence() {
      return Number(request.afterSequence);
    },
    close() {
      closer.abort();
    },
    async *[Symbol.asyncIterator]() {
      for await (const message of messages) {
        request.afterSequence = message.sequence;
        if (message.kind) {
          yield plain(WatchResponseSchema, message) as Change;
        }
      }
    },
  };
}
