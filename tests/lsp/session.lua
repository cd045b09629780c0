-- Uses refscope as a person would, and writes what Neovim then showed as JSON.
vim.lsp.config('refscope', {
  cmd = vim.json.decode(arg[1]),
  filetypes = { 'c', 'cpp', 'tablegen', 'llvm', 'mir', 'mlir' },
  -- The project has none, like an unpacked release.
  root_markers = { '.git' },
  -- Neovim would choose UTF-8, but most editors have only this.
  capabilities = { general = { positionEncodings = { 'utf-16' } } },
})
vim.filetype.add({ extension = { ll = 'llvm', mir = 'mir', def = 'cpp', inc = 'cpp' } })
vim.lsp.enable('refscope')

local function wait(done)
  assert(vim.wait(60000, done, 5), 'no answer came')
end

local function go(path, pattern)
  vim.cmd.buffer(vim.fn.bufadd(path))
  wait(function() return #vim.lsp.get_clients({ bufnr = 0 }) > 0 end)
  vim.fn.cursor(1, 1)
  assert(vim.fn.search(pattern, 'c') > 0, pattern)
end

local function cursor()
  return ('%s:%d %s'):format(vim.fn.expand('%:.'), vim.fn.line('.'), vim.fn.getline('.'):sub(vim.fn.col('.')):match('^[%w_]*'))
end

local function jump(path, pattern)
  go(path, pattern)
  local before = cursor()
  vim.lsp.buf.definition()
  wait(function() return cursor() ~= before end)
  return cursor()
end

local seen = {}
seen.opcode = jump('lib/Fold.cpp', 'ADD_rr')
seen.mir = jump('test/add.mir', 'ADD_rr')
seen.saved = jump('lib/é saved.cpp', [[return \zssecond]])

go('lib/Fold.cpp', 'MI.getOpcode')
vim.cmd('normal! i/* 😀 */\r/* 😀 */ ')
vim.cmd('normal! ggO// Not saved.')
go('lib/Fold.cpp', [[MI\.\zsgetOpcode]])
vim.lsp.buf.references()
wait(function() return #vim.fn.getqflist() > 0 end)
vim.cmd.cclose()
seen.references = {}
for number in ipairs(vim.fn.getqflist()) do
  vim.cmd('cc ' .. number)
  table.insert(seen.references, cursor())
end
seen.messages = vim.fn.execute('messages')
vim.fn.writefile({ vim.json.encode(seen) }, arg[2])
