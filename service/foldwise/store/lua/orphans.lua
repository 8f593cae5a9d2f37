-- Blobs that no record owns, each with the time from which it may be deleted. A blob is entered
-- before it is written and taken off by the command that gives it an owner, so no crash can leave
-- a blob that nothing knows of.

local ORPHANS = key('litter')  -- the key's name in stored data

-- A pointer is `<key>|<size>`, or `=` and the bytes of a blob that is kept in Redis.
local function blob_key(pointer)
  return string.sub(pointer, 1, 1) ~= '=' and string.match(pointer, '^[^|]+')
end

local function discard(pointer)
  local blob = blob_key(pointer)
  if blob then redis.call('ZADD', ORPHANS, 0, blob) end
end

local function adopt(hash, field, pointer)
  if redis.call('HSETNX', hash, field, pointer) == 0 then return discard(pointer) end
  local blob = blob_key(pointer)
  if blob then redis.call('ZREM', ORPHANS, blob) end
end

local function disown_blobs(ref)
  for name, pointer in pairs(fields(key(ref))) do
    if string.sub(name, 1, 5) == 'blob:' then
      discard(pointer)
      redis.call('HDEL', key(ref), name)
    end
  end
end

-- False once the writer has taken so long that the blob may be gone.
local function reserved(pointer)
  local blob = blob_key(pointer)
  return not blob or (tonumber(redis.call('ZSCORE', ORPHANS, blob)) or 0) > now
end

function commands.reserve(a)
  for _, blob in ipairs(a.keys) do redis.call('ZADD', ORPHANS, now + a.ms, blob) end
end

function commands.abandon(a)
  for _, blob in ipairs(a.keys) do discard(blob) end
end

function commands.orphans(a)
  return redis.call('ZRANGEBYSCORE', ORPHANS, '-inf', now, 'LIMIT', 0, a.most)
end

function commands.swept(a)
  redis.call('ZREM', ORPHANS, unpack(a.keys))
  signal('swept', table.concat(a.keys, ' '))
end
