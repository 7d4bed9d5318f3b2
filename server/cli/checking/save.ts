import { writeText } from "../../host/write-text";
import type { FileId } from "../../language/location";
import { printError } from "../terminal";

/** False, after saying why, if the file keeps its old text. The other files are still worth saving. */
export async function save(file: FileId, text: string): Promise<boolean> {
  try {
    await writeText(file, text);
    return true;
  } catch (error) {
    printError((error as Error).message);
    return false;
  }
}
