-- What every command shares. The files of this folder are joined into one script, which is called
-- with a command's name, its arguments as JSON, and any values that are not text.
--
-- A `ref` is `<namespace>/<kind>/<id>`. Its record is the hash `foldwise:<ref>`, and whatever else
-- belongs to it is `foldwise:<ref>:<part>`.

local clock = redis.call('TIME')
local now = clock[1] * 1000 + math.floor(clock[2] / 1000)
local commands = {}

local function key(ref, part)
  return 'foldwise:' .. ref .. (part and ':' .. part or '')
end

local function namespace_of(ref) return string.match(ref, '^[^/]+') end
local function index_of(ref) return string.match(ref, '^[^/]+/[^/]+') end
local function kind_of(ref) return string.match(ref, '^[^/]+/([^/]+)') end

local function fields(hash)
  local flat, found = redis.call('HGETALL', hash), {}
  for i = 1, #flat, 2 do found[flat[i]] = flat[i + 1] end
  return found
end

local function signal(channel, message)
  redis.call('PUBLISH', key(channel), message)
end
