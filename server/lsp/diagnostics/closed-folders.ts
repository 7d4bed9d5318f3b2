import { toNativePath } from "../../host/disk";
import type { FileId } from "../../language/location";
import { CLOSED_FOLDER_ADVICE } from "../../project/wording";
import { MessageType } from "../library";
import { tell } from "../messages";
import type { Session } from "../session";

/** A folder that cannot be listed has no file to show a finding in, and must not pass for clean. Each is told of once. */
export function createClosedFolderWarning(session: Session): () => void {
  let known = new Set<FileId>();
  return () => {
    const closed = session.folders.flatMap((folder) => session.project.closedFoldersIn(folder));
    const [first, ...others] = closed.filter(({ folder }) => !known.has(folder));
    known = new Set(closed.map(({ folder }) => folder));
    if (!first) return;
    const more = others.length > 0 ? ` The same goes for ${others.length} more.` : "";
    tell(
      session,
      MessageType.Warning,
      `Boruna files in ${toNativePath(first.folder)} are not checked, since the folder cannot be listed: ${first.reason}.` +
        `${more} ${CLOSED_FOLDER_ADVICE}`,
    );
  };
}
