---@meta
-- What bindings/lua/dsl.c provides.

---@class tanto.DslFunctions
---@field parameters fun(kernel: tanto.Kernel): string[]?, string?
---@field set_args fun(kernel: tanto.Kernel, shares: tanto.Share[], names: string[], common: table, varying: table)
---@field cover fun(pipe: tanto.Pipe, over: any)
---@field label fun(pipe: tanto.Pipe, name: string, has_default_size: boolean?)
---@field describe fun(f: function): integer, string?, boolean
---@field watch_return fun(f: function): table
---@field return_place fun(f: function): string, integer
---@field script_folder fun(): string?
---@field digest fun(of: table, keys: string[]): string?
---@field keep_caller fun(f: function): function
---@field keep_callers fun(functions: table): table

---@class (partial) tanto.Core
---@field dsl tanto.DslFunctions
