-- Datasets, plans, jobs and calls. A record lists what it `uses`, and each of those its `users`.

-- When each record was last used, for retention. Calls expire on a clock of their own.
local function ages(kind)
  return key(kind == 'calls' and 'ages:calls' or 'ages:records')
end

local function touch(ref)
  redis.call('ZADD', ages(kind_of(ref)), now, ref)
end

local function refuse(a, ...)
  for _, pointer in pairs(a.blobs) do discard(pointer) end
  return {...}
end

function commands.create(a)
  local ref = a.ref
  if redis.call('EXISTS', key(ref)) == 1 then
    touch(ref)
    return refuse(a, 'exists')
  end
  for used, serial in pairs(a.uses) do
    -- The serial tells a record from one with the same id that was deleted meanwhile.
    if redis.call('HGET', key(used), 'serial') ~= serial then return refuse(a, 'gone', used) end
  end
  for _, pointer in pairs(a.blobs) do
    if not reserved(pointer) then return refuse(a, 'late') end
  end

  local serial = redis.call('INCR', key(namespace_of(ref), 'serial'))
  redis.call('HSET', key(ref),
    'format', a.format, 'serial', serial, 'created', now, 'body', ARGV[3])
  redis.call('ZADD', key(index_of(ref)), serial, ref)
  touch(ref)
  for name, pointer in pairs(a.blobs) do adopt(key(ref), 'blob:' .. name, pointer) end
  for used in pairs(a.uses) do
    redis.call('SADD', key(ref, 'uses'), used)
    redis.call('SADD', key(used, 'users'), ref)
    touch(used)
  end
  return {'created', redis.call('HGETALL', key(ref))}
end

function commands.read(a)
  local record = redis.call('HGETALL', key(a.ref))
  if a.touch and #record > 0 then touch(a.ref) end
  return record
end

function commands.page(a)
  local refs = redis.call('ZREVRANGEBYSCORE', key(a.index), a.below, '-inf', 'LIMIT', 0, a.most)
  local page = {}
  for i, ref in ipairs(refs) do page[i] = {ref, redis.call('HGETALL', key(ref))} end
  return page
end
