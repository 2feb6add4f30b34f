-- busted's plain output, and then one line with the counts.
return function(options)
  local busted = require "busted"
  local handler = require "busted.outputHandlers.plainTerminal"(options)
  busted.subscribe({ "exit" }, function()
    local failed = handler.failuresCount + handler.errorsCount
    print(("%d passed, %d failed"):format(handler.successesCount, failed))
    return nil, true
  end)
  return handler
end
