// BERT's WordPiece tokenizer for browsers and Node.js. The work is done in wordpiece.wasm.

/** @typedef {string | Uint8Array | ArrayBuffer} Content */

/**
 * @typedef {object} LoadOptions
 * @property {"bert" | "huggingface"} [dialect] By default, Hugging Face's for a tokenizer.json.
 * @property {boolean} [lowerCase] By default, what the file says or the vocabulary implies.
 * @property {boolean} [stripAccents] By default, what the file says, or else as `lowerCase`.
 * @property {BufferSource} [wasm] The bytes of wordpiece.wasm, if it is not beside this file.
 */

/**
 * @typedef {object} EncodeOptions
 * @property {string} [pair] A second text.
 * @property {boolean} [addSpecialTokens] True by default.
 * @property {number} [maxLength] Truncates to so many tokens, the longer text first.
 */

/**
 * @typedef {object} Encoding
 * @property {Int32Array} ids
 * @property {Int32Array} typeIds
 * @property {Uint32Array} offsets Each token's start and end in turn, as `text.slice` takes them.
 */

/**
 * @typedef {object} FlatTokens
 * @property {Int32Array} ids Those of all the texts, end to end.
 * @property {Uint32Array} rowStarts One more than there are texts: the last is the number of ids.
 */

/**
 * @typedef {object} ChunkOptions
 * @property {number} [maxTokens] By default, the model's limit, up to 256.
 * @property {number} [overlap] The most tokens that a chunk repeats of the one before.
 * @property {string} [prefix] What you will put before each chunk, such as "passage: ".
 */

/**
 * @typedef {object} Chunk
 * @property {string} text The document's `slice(start, end)`.
 * @property {number} start
 * @property {number} end
 * @property {number} tokenCount With the prefix and the special tokens.
 */

const DIALECTS = [undefined, "bert", "huggingface"];
const SWITCHES = [undefined, true, false];
const BUFFER_TOO_SMALL = 8;
const MOST_BYTES_PER_UNIT = 3; // Of UTF-8, for each unit of UTF-16.
const UNITS_PER_CALL = 1 << 18; // The module's memory never shrinks, so a batch goes in parts.

const utf8Encoder = new TextEncoder();
const utf8Decoder = new TextDecoder("utf-8", { ignoreBOM: true });

/** @type {WebAssembly.Module | undefined} */
let compiled;

async function readOwnWasm() {
  const url = new URL("wordpiece.wasm", import.meta.url);
  if (url.protocol === "file:") {
    const files = "node:fs/promises"; // Not a literal, which a bundler for browsers would resolve.
    return (await import(files)).readFile(url);
  }
  const response = await fetch(url);
  if (!response.ok) throw new Error(`${url}: status ${response.status}`);
  return response.arrayBuffer();
}

/**
 * The library asks its system only for the keys of its hashes, and for the environment, which is
 * empty. Any other call that libc links in gets WASI's "not implemented".
 * @param {WebAssembly.Module} module
 */
async function instantiate(module) {
  const NOT_IMPLEMENTED = 52;
  /** @type {Record<string, (first: number, second: number) => number>} */
  const system = {};
  for (const { name } of WebAssembly.Module.imports(module)) system[name] = () => NOT_IMPLEMENTED;
  system.random_get = (start, size) => {
    crypto.getRandomValues(new Uint8Array(core.memory.buffer, start, size));
    return 0;
  };
  system.environ_sizes_get = (count, size) => {
    for (const at of [count, size]) new DataView(core.memory.buffer).setUint32(at, 0);
    return 0;
  };
  system.environ_get = () => 0;
  const instance = await WebAssembly.instantiate(module, { wasi_snapshot_preview1: system });
  /** @type {any} */
  const core = instance.exports;
  core._initialize();
  return core;
}

/**
 * @param {string} name
 * @param {unknown} value
 * @param {unknown[]} choices
 */
function indexOfChoice(name, value, choices) {
  if (!choices.includes(value)) {
    throw new TypeError(`${name} must be ${choices.slice(1).join(" or ")}`);
  }
  return choices.indexOf(value);
}

/**
 * Otherwise a misspelt option, or a second text in place of the options, would be ignored.
 * @param {object} options
 * @param {string[]} names
 */
function checkOptions(options, names) {
  if (typeof options !== "object") {
    throw new TypeError(`the options must be an object, which may have ${names.join(", ")}`);
  }
  const unknown = Object.keys(options).find((key) => !names.includes(key));
  if (unknown !== undefined) {
    throw new TypeError(`there is no option ${unknown}; the options are ${names.join(", ")}`);
  }
}

/**
 * @param {unknown} value
 * @returns {value is Content}
 */
function isContent(value) {
  return typeof value === "string" || value instanceof Uint8Array || value instanceof ArrayBuffer;
}

/**
 * One file has no name.
 * @param {Content | Record<string, Content>} model
 */
function filesOf(model) {
  const files = Object.entries(isContent(model) ? { "": model } : (model ?? {}));
  if (files.length === 0 || !files.every(([, content]) => isContent(content))) {
    throw new TypeError("a model's file must be a string, a Uint8Array or an ArrayBuffer");
  }
  return files;
}

/** @param {Content} content */
function bytesOf(content) {
  return typeof content === "string" ? utf8Encoder.encode(content) : new Uint8Array(content);
}

/** @param {unknown} text */
function lengthOf(text) {
  if (typeof text !== "string") throw new TypeError(`a text must be a string, not ${typeof text}`);
  return text.length;
}

/**
 * Whether a number reaches the module unchanged.
 * @param {number} number
 */
const isInt32 = (number) => (number | 0) === number;

export class Tokenizer {
  #core;

  /**
   * Use `Tokenizer.load`.
   * @private
   * @param {any} core
   */
  constructor(core) {
    this.#core = core;
  }

  /**
   * @param {Content | Record<string, Content>} model A vocab.txt or a tokenizer.json, or the files
   *   of a model's folder by their names.
   * @param {LoadOptions} options
   */
  static async load(model, options = {}) {
    checkOptions(options, ["dialect", "lowerCase", "stripAccents", "wasm"]);
    const { dialect, lowerCase, stripAccents, wasm } = options;
    const files = filesOf(model);
    const module = wasm
      ? await WebAssembly.compile(wasm)
      : (compiled ??= await WebAssembly.compile(await readOwnWasm()));
    const self = new Tokenizer(await instantiate(module));
    const rules = indexOfChoice("dialect", dialect, DIALECTS);
    const casing = indexOfChoice("lowerCase", lowerCase, SWITCHES);
    const accents = indexOfChoice("stripAccents", stripAccents, SWITCHES);
    self.#check(self.#core.load(self.#writeFiles(files), files.length, rules, casing, accents));
    return self;
  }

  /**
   * The number of ids.
   * @returns {number}
   */
  get size() {
    return this.#core.size();
  }

  /**
   * @param {number} id
   * @returns {string | undefined}
   */
  token(id) {
    const start = isInt32(id) ? this.#core.token(id) >>> 0 : 0;
    return start === 0 ? undefined : utf8Decoder.decode(this.#bytes(start, this.#result(0)));
  }

  /**
   * @param {string} token Such as "##ing".
   * @returns {number | undefined}
   */
  id(token) {
    const { start, size } = this.#writeTexts([token]);
    const id = this.#core.id(start + 8, size);
    return id < 0 ? undefined : id;
  }

  /**
   * One text, or one pair, as a model takes it.
   * @param {string} text
   * @param {EncodeOptions} options
   * @returns {Encoding}
   */
  encode(text, options = {}) {
    checkOptions(options, ["pair", "addSpecialTokens", "maxLength"]);
    const { pair, addSpecialTokens = true, maxLength } = options;
    if (maxLength !== undefined && !(isInt32(maxLength) && maxLength > 0)) {
      throw new RangeError("maxLength must be a positive integer");
    }
    const texts = pair === undefined ? [text] : [text, pair];
    const { start } = this.#writeTexts(texts);
    this.#check(this.#core.encode(start, texts.length, addSpecialTokens ? 1 : 0, maxLength ?? 0));
    const { buffer } = this.#core.memory;
    const length = this.#result(0);
    return {
      ids: new Int32Array(buffer, this.#result(1), length).slice(),
      typeIds: new Int32Array(buffer, this.#result(2), length).slice(),
      offsets: new Uint32Array(buffer, this.#result(3), 2 * length).slice(),
    };
  }

  /**
   * The fastest call: every token of every text, with no special tokens and no truncation.
   * @param {readonly string[]} texts
   * @returns {FlatTokens}
   */
  encodeFlat(texts) {
    if (!Array.isArray(texts)) throw new TypeError("texts must be an array of strings");
    const rowStarts = new Uint32Array(texts.length + 1);
    const parts = [];
    for (let first = 0, end = 0; first < texts.length; first = end) {
      for (let units = 0; end < texts.length && units < UNITS_PER_CALL; end++) {
        units += lengthOf(texts[end]) + 1;
      }
      parts.push(this.#tokenize(texts.slice(first, end), rowStarts.subarray(first)));
    }
    const ids = new Int32Array(rowStarts[texts.length]);
    let filled = 0;
    for (const part of parts) {
      ids.set(part, filled);
      filled += part.length;
    }
    return { ids, rowStarts };
  }

  /**
   * Slices of a document that each fit the model.
   * @param {string} text
   * @param {ChunkOptions} options
   * @returns {Chunk[]}
   */
  chunk(text, options = {}) {
    checkOptions(options, ["maxTokens", "overlap", "prefix"]);
    const { maxTokens, overlap = 0, prefix = "" } = options;
    if (maxTokens !== undefined && !(isInt32(maxTokens) && maxTokens > 0)) {
      throw new RangeError("maxTokens must be a positive integer");
    }
    if (!(isInt32(overlap) && overlap >= 0)) {
      throw new RangeError("overlap must be 0 or a positive integer");
    }
    const texts = this.#writeTexts([text, prefix]).start;
    this.#check(this.#core.chunk(texts, maxTokens ?? 0, overlap));
    const count = this.#result(0);
    const fields = new Uint32Array(this.#core.memory.buffer, this.#result(1), 8 * count);
    return Array.from({ length: count }, (_, i) => {
      const [, , start, , end, , tokenCount] = fields.subarray(8 * i); // A wp_document_chunk.
      return { text: text.slice(start, end), start, end, tokenCount };
    });
  }

  /**
   * @param {ArrayLike<number>} ids
   * @param {{ skipSpecialTokens?: boolean }} options
   * @returns {string}
   */
  decode(ids, options = {}) {
    checkOptions(options, ["skipSpecialTokens"]);
    const { skipSpecialTokens = false } = options;
    if (typeof ids?.length !== "number") throw new TypeError("ids must be an array of numbers");
    if (!Array.from(ids).every(isInt32)) throw new RangeError("an id must be a 32-bit integer");
    for (let capacity = 8 * ids.length + 1; ; capacity = this.#result(0) + 1) {
      const start = this.#reserve(4 * ids.length + capacity);
      const text = start + 4 * ids.length;
      new Int32Array(this.#core.memory.buffer, start, ids.length).set(ids);
      const status = this.#core.decode(start, ids.length, +skipSpecialTokens, text, capacity);
      if (status !== BUFFER_TOO_SMALL) {
        this.#check(status);
        return utf8Decoder.decode(this.#bytes(text, this.#result(0)));
      }
    }
  }

  /**
   * Goes on from `rowStarts[0]`.
   * @param {string[]} texts
   * @param {Uint32Array} rowStarts
   */
  #tokenize(texts, rowStarts) {
    const startsSize = 8 * (texts.length + 1);
    const { start, size, output } = this.#writeTexts(texts, (most) => startsSize + 4 * most);
    this.#check(this.#core.tokenize(start, texts.length, output, output + startsSize, size));
    const { buffer } = this.#core.memory;
    const halves = new Uint32Array(buffer, output, 2 * (texts.length + 1)); // Of 64-bit numbers.
    for (let i = 1; i <= texts.length; i++) rowStarts[i] = rowStarts[0] + halves[2 * i];
    return new Int32Array(buffer, output + startsSize, halves[2 * texts.length]).slice();
  }

  /**
   * Writes an array of wp_memory_file, and returns its address.
   * @param {[string, Content][]} files
   */
  #writeFiles(files) {
    const parts = files.flatMap(([name, content]) => [bytesOf(`${name}\0`), bytesOf(content)]);
    const start = this.#reserve(parts.reduce((sum, part) => sum + part.length, 12 * files.length));
    let end = start + 12 * files.length;
    const fields = parts.flatMap((part, index) => {
      const at = end;
      this.#bytes(at).set(part);
      end += part.length;
      return index % 2 === 0 ? [at] : [at, part.length];
    });
    new Uint32Array(this.#core.memory.buffer, start, fields.length).set(fields);
    return start;
  }

  /**
   * Writes an array of wp_text at `start`, then the texts' `size` bytes. `output` comes next.
   * @param {string[]} texts
   * @param {(mostBytes: number) => number} outputSize
   */
  #writeTexts(texts, outputSize = () => 0) {
    const most = MOST_BYTES_PER_UNIT * texts.reduce((sum, text) => sum + lengthOf(text), 0);
    const inputSize = 8 * (texts.length + Math.ceil(most / 8));
    const start = this.#reserve(inputSize + outputSize(most));
    const { buffer } = this.#core.memory;
    const fields = new Uint32Array(buffer, start, 2 * texts.length);
    const data = start + fields.byteLength;
    let size = 0;
    for (let i = 0; i < texts.length; i++) {
      const room = new Uint8Array(buffer, data + size, most - size);
      fields[2 * i] = data + size;
      size += fields[2 * i + 1] = utf8Encoder.encodeInto(texts[i], room).written ?? 0;
    }
    return { start, size, output: start + inputSize };
  }

  /** @param {number} size */
  #reserve(size) {
    const start = size < 2 ** 31 ? this.#core.reserve(size + 1) >>> 0 : 0;
    if (start === 0) throw new RangeError("the input is too large for WebAssembly's memory");
    return start;
  }

  /**
   * A view, which a later call may invalidate.
   * @param {number} start
   * @param {number} [size]
   */
  #bytes(start, size) {
    return new Uint8Array(this.#core.memory.buffer, start, size);
  }

  /** @param {number} index */
  #result(index) {
    return this.#core.result(index) >>> 0;
  }

  /** @param {number} status */
  #check(status) {
    if (status !== 0) {
      const rest = this.#bytes(this.#core.message());
      throw new Error(utf8Decoder.decode(rest.subarray(0, rest.indexOf(0))));
    }
  }
}
