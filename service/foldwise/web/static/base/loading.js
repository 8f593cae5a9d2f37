import { useEffect, useState } from "./ui.js";

/**
 * Call `load(signal)` whenever `key` changes, after `delay` milliseconds of quiet.
 * The last `value` stays while the next one loads or fails, so that the page does not jump.
 */
export function useLoaded(load, key, delay = 0) {
  const [state, setState] = useState({});
  useEffect(() => {
    const controller = new AbortController();
    const settle = (next) => controller.signal.aborted || setState(next);
    const timer = setTimeout(async () => {
      try {
        settle({ key, value: await load(controller.signal) });
      } catch (error) {
        settle(({ value }) => ({ key, value, error }));
      }
    }, delay);
    return () => {
      clearTimeout(timer);
      controller.abort();
    };
  }, [key]);
  return { value: state.value, error: state.error, pending: state.key !== key };
}

/** Something that a button starts, with whether it is under way and how it failed. */
export function useAction(act) {
  const [state, setState] = useState({ busy: false });
  async function start(...inputs) {
    setState({ busy: true });
    try {
      await act(...inputs);
      setState({ busy: false });
    } catch (error) {
      setState({ busy: false, error });
    }
  }
  return { ...state, start };
}
