-- Drives Neovim's own client, set up as docs/other-editors.md says, and prints what it saw as JSON.
-- Arguments: the documented set-up, and the source of a step that lacks an annotation.
dofile(arg[1])

local seen = { messages = {} }
local function wait_for(what, condition)
  assert(vim.wait(30000, condition, 10), "gave up waiting for " .. what)
end
local function errors()
  return vim.diagnostic.get(0, { severity = vim.diagnostic.severity.ERROR })
end

vim.lsp.handlers["window/showMessage"] = function(_, result)
  table.insert(seen.messages, result.message)
end
-- Stands for the user, who picks the first way out of a denial.
vim.ui.select = function(items, _, pick)
  seen.picked = items[1].title
  pick(items[1])
end

vim.cmd.edit(vim.fn.fnameescape(arg[2]))
wait_for("a finding", function() return #errors() > 0 end)
local finding = errors()[1]
local text = vim.api.nvim_buf_get_text(0, finding.lnum, finding.col, finding.end_lnum, finding.end_col, {})
seen.finding = { code = finding.code, text = text[1] }

local client = vim.lsp.get_clients({ name = "boruna" })[1]
local function ask(method, parameters)
  local reply = assert(client:request_sync(method, parameters, 30000, 0))
  assert(not reply.err, vim.inspect(reply.err))
  return reply.result
end

vim.api.nvim_win_set_cursor(0, { finding.lnum + 1, finding.col })
seen.hover = ask("textDocument/hover", vim.lsp.util.make_position_params(0, client.offset_encoding)).contents.value

vim.lsp.buf.code_action({ apply = true, filter = function(action) return action.isPreferred end })
wait_for("the fix", function() return #errors() == 0 end)

vim.api.nvim_buf_set_lines(0, 0, 0, false, { "fn  one()->Int{1}" })
vim.lsp.buf.format({ timeout_ms = 30000 })
seen.formatted = vim.api.nvim_buf_get_lines(0, 0, 1, false)[1]

local lenses = ask("textDocument/codeLens", { textDocument = vim.lsp.util.make_text_document_params(0) })
seen.lenses = vim.tbl_map(function(lens) return lens.command.title end, lenses)
client:exec_cmd(lenses[1].command, { bufnr = 0 })
wait_for("both runs", function() return #seen.messages == 2 end)

client:stop()
wait_for("the server to end", function() return #vim.lsp.get_clients() == 0 end)
io.stdout:write(vim.json.encode(seen))
