/** Both a promise of a whole and an iterable of its items. It does nothing until it is used as either. */
export class Lazy<Whole, Item> implements Promise<Whole>, AsyncIterable<Item> {
  readonly [Symbol.toStringTag] = "Lazy";
  readonly #whole: () => Promise<Whole>;
  readonly #items: () => AsyncIterator<Item>;
  #promise?: Promise<Whole>;

  constructor(whole: () => Promise<Whole>, items: () => AsyncIterator<Item>) {
    this.#whole = whole;
    this.#items = items;
  }

  [Symbol.asyncIterator](): AsyncIterator<Item> {
    return this.#items();
  }

  // biome-ignore lint/suspicious/noThenProperty: being awaitable is the purpose of this class
  readonly then: Promise<Whole>["then"] = (resolved, rejected) => this.#start().then(resolved, rejected);
  readonly catch: Promise<Whole>["catch"] = (rejected) => this.#start().catch(rejected);
  readonly finally: Promise<Whole>["finally"] = (settled) => this.#start().finally(settled);

  #start(): Promise<Whole> {
    this.#promise ??= this.#whole();
    return this.#promise;
  }
}
