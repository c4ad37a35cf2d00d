import { LIMITS, megabytes } from "../model/limits";
import { tooLarge, type Refusal } from "../os/files";

const NEWLINE = 0x0a;
const SPACE = 0x20;
const FOUR_SPACES = 0x20202020;

/**
 * Collects a JSON document in UTF-8 as it arrives, without the indentation that is two thirds of Pulumi's output.
 * A JSON string holds no line break, so no value is touched.
 */
export class DocumentBuffer {
  readonly #chunks: Buffer[] = [];
  #received = 0;
  #kept = 0;
  #atLineStart = true;

  /** Overwrites the chunk. After a refusal, nothing more should be added. */
  add(chunk: Buffer): Refusal | undefined {
    this.#received += chunk.length;
    if (this.#received > LIMITS.savedBytes) return tooLarge(LIMITS.savedBytes);
    const bytes = this.#unindented(chunk);
    this.#kept += bytes.length;
    if (this.#kept > LIMITS.documentBytes)
      return { why: `it is larger than ${megabytes(LIMITS.documentBytes)}, even without its indentation` };
    this.#chunks.push(Buffer.from(bytes));
    return undefined;
  }

  /** All that was added. The buffer lets go of it. */
  take(): Buffer {
    return Buffer.concat(this.#chunks.splice(0));
  }

  #unindented(bytes: Buffer): Buffer {
    const { length } = bytes;
    const words = new DataView(bytes.buffer, bytes.byteOffset, length);
    let atLineStart = this.#atLineStart;
    let end = 0;
    for (let index = 0; index < length;) {
      if (atLineStart) {
        // Four at a time halves the cost of this loop.
        while (index + 4 <= length && words.getInt32(index) === FOUR_SPACES) index += 4;
        while (index < length && bytes[index] === SPACE) index++;
        if (index === length) break;
      }
      let byte = 0;
      while (index < length && byte !== NEWLINE) bytes[end++] = byte = bytes[index++] as number;
      atLineStart = byte === NEWLINE;
    }
    this.#atLineStart = atLineStart;
    return bytes.subarray(0, end);
  }
}
