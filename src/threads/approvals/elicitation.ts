import type { ServerRequestParams } from "../../protocol/serverRequests";
import type { Json } from "../../protocol/threads";
import { readForm } from "./form";
import type { Option, Prompt } from "./prompt";
import { toolApproval } from "./toolApproval";

const reply = (action: "accept" | "decline" | "cancel", content: Json = null) => ({
  action,
  content,
  _meta: null,
});

export function elicitationPrompt(params: ServerRequestParams<"mcpServer/elicitation/request">): Prompt {
  const decline: Option = { label: "Decline", role: "decline", answer: () => reply("decline") };
  const prompt = {
    title: `A request from the MCP server “${params.serverName}”`,
    reason: params.message ?? undefined,
    dismissal: reply("cancel"),
  };
  if (params.url && /^https?:\/\//i.test(params.url)) {
    const open: Option = { label: "Open link", role: "approve", answer: () => reply("accept") };
    return { ...prompt, url: params.url, options: [open, decline] };
  }

  const form = readForm(params.requestedSchema);
  if (!form) {
    return { ...prompt, facts: ["This kind of request cannot be answered here."], options: [decline] };
  }
  const approval = form.fields.length ? undefined : toolApproval(params);
  if (approval) return { ...prompt, ...approval, options: [...approval.options, decline] };

  const submit: Option = {
    label: form.fields.length ? "Submit" : "Approve",
    role: "approve",
    answer: (values) => reply("accept", form.content(values)),
  };
  return { ...prompt, fields: form.fields, options: [submit, decline] };
}
