import { hoverAt } from "../../ide/any-file";
import { signatureHelp } from "../../ide/source/signature-help";
import { HoverRequest, type ServerCapabilities, SignatureHelpRequest } from "../library";
import { answer, cursorOf, type Session } from "../session";

export function serveHelp(session: Session): ServerCapabilities {
  const { project, convert, client } = session;

  answer(session, HoverRequest.type, (parameters) => {
    const { file, offset } = cursorOf(session, parameters);
    const hover = hoverAt(project, file, offset);
    if (!hover) return null;
    const contents = convert.markup(hover.contents, client.hoverMarkdown);
    return { range: convert.linesOf(file).range(hover.span), contents };
  });

  answer(session, SignatureHelpRequest.type, (parameters) => {
    const { file, offset } = cursorOf(session, parameters);
    const help = project.roleOf(file) === "source" ? signatureHelp(project, file, offset) : undefined;
    if (!help) return null;
    const signature = {
      label: help.label,
      documentation: convert.markup(help.documentation, client.signatureMarkdown),
      parameters: help.parameters.map(({ start, end }) => ({
        label: client.signatureOffsets ? ([start, end] as [number, number]) : help.label.slice(start, end),
      })),
    };
    return { signatures: [signature], activeSignature: 0, activeParameter: help.activeParameter };
  });

  return { hoverProvider: true, signatureHelpProvider: { triggerCharacters: ["(", ","] } };
}
