// Loading a view's data, and running the user's actions.
import { useContext, useEffect, useRef, useState } from "preact/hooks";
import { call, Failure, type Method, type Reply, type Request } from "./api";
import { RevisionContext } from "./live";

export interface Query<T> {
  data?: T;
  error?: Failure;
  reload(): void;
}

/** Loads afresh when `inputs` change. If `live`, it also loads behind the shown data when the space does. */
export function useQuery<T>(
  inputs: unknown,
  load: (signal: AbortSignal) => Promise<T>,
  live = true,
): Query<T> {
  const key = JSON.stringify(inputs);
  const revision = useContext(RevisionContext);
  const [state, setState] = useState<{ key?: string; data?: T; error?: Failure }>({});
  const reload = useRef(() => {});

  useEffect(() => {
    const stop = new AbortController();
    reload.current = oneAtATime(async () => {
      try {
        const data = await load(stop.signal);
        if (!stop.signal.aborted) setState({ key, data });
      } catch (thrown) {
        if (stop.signal.aborted) return;
        const error = Failure.from(thrown);
        setState((old) => ({ key, error, data: error.mayPass && old.key === key ? old.data : undefined }));
      }
    });
    return () => stop.abort();
  }, [key]);
  useEffect(() => reload.current(), [key, live && revision]);

  return { ...(state.key === key ? state : {}), reload: () => reload.current() };
}

export function useCall<M extends Method>(method: M, request: Request<M>, live = true): Query<Reply<M>> {
  return useQuery([method, request], (signal) => call(method, request, signal), live);
}

export function useAction() {
  const [state, setState] = useState<{ busy?: boolean; error?: Failure }>({});
  const run = async (action: () => Promise<unknown>) => {
    setState({ busy: true });
    try {
      await action();
      setState({});
    } catch (thrown) {
      setState({ error: Failure.from(thrown) });
    }
  };
  return { ...state, run };
}

/** Calls made during a run become one more run, so that a busy space cannot starve a slow view. */
function oneAtATime(task: () => Promise<void>): () => void {
  let [running, wanted] = [false, false];
  const drain = async () => {
    running = true;
    while (wanted) {
      wanted = false;
      await task();
    }
    running = false;
  };
  return () => {
    wanted = true;
    if (!running) drain();
  };
}
