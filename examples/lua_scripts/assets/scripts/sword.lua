local util = require "scripts.util"

return { damage = util.double(21) }
