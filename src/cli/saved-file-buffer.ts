import { TextDecoder } from "node:util";
import { encodingOf, withoutUtf8Mark, type Refusal } from "../os/files";
import { DocumentBuffer } from "../pulumi/document-buffer";

/** Collects a document that a user saved, as UTF-8 with no byte order mark. PowerShell saves UTF-16. */
export class SavedFileBuffer {
  readonly #document = new DocumentBuffer();
  /** The first bytes, until there are enough to tell the encoding. */
  #head: Buffer | undefined = Buffer.alloc(0);
  #utf16: TextDecoder | undefined;

  /** Overwrites the chunk. After a refusal, nothing more should be added. */
  add(chunk: Buffer): Refusal | undefined {
    let bytes = chunk;
    if (this.#head) {
      bytes = Buffer.concat([this.#head, chunk]);
      if (bytes.length < 2) {
        this.#head = bytes;
        return undefined;
      }
      this.#head = undefined;
      const encoding = encodingOf(bytes);
      if (encoding !== "utf-8") this.#utf16 = new TextDecoder(encoding);
    }
    return this.#document.add(this.#utf16 ? Buffer.from(this.#utf16.decode(bytes, { stream: true })) : bytes);
  }

  take(): Buffer {
    return this.#head ?? withoutUtf8Mark(this.#document.take());
  }
}
