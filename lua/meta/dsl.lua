---@meta
-- What bindings/dsl.c provides.

---@class tanto.DslFunctions
---@field parameters fun(kernel: tanto.Kernel): string[]?, string?
---@field set_args fun(kernel: tanto.Kernel, shares: tanto.Share[], names: string[], common: table, varying: table)
---@field describe fun(f: function): integer, string?
---@field script_folder fun(): string?
---@field keep_caller fun(f: function): function

---@class (partial) tanto.Core
---@field dsl tanto.DslFunctions
