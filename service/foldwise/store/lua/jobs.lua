-- A job's life. A call (one use of a job's model) is a job of one unit that no list shows.
--
-- While a job is unfinished it has these parts:
--   run      its stage, its clock, the scikit-learn version it is tied to, and counts for each unit
--   units    its units that are queued or leased
--   pending  scratch blobs of this stage
--   scratch  scratch blobs of earlier stages

local LEASES, OWNERS = key('leases'), key('owners')
local STATUSES, WAITING = key('statuses'), key('waiting')

local function unfinished(status) return status == 'queued' or status == 'running' end

local function set_status(ref, status)
  local before = redis.call('HGET', key(ref), 'status')
  redis.call('HSET', key(ref), 'status', status)
  if kind_of(ref) == 'calls' then return end
  if before then redis.call('HINCRBY', STATUSES, before, -1) end
  redis.call('HINCRBY', STATUSES, status, 1)
  if before == 'queued' then redis.call('HINCRBY', WAITING, namespace_of(ref), -1) end
  if status == 'queued' then redis.call('HINCRBY', WAITING, namespace_of(ref), 1) end
end

-- Workers add to a running job's time every second, so a longer silence was an outage.
local LONGEST_TICK = 2000

-- Milliseconds for which the job has had a unit running. Waiting for a worker does not count.
local function time_spent(run)
  return run.spent + (run.running == '0' and 0 or math.min(now - run.since, LONGEST_TICK))
end

-- First come, first served, but a job falls back as it uses time. A call has a caller waiting.
local function place_in_queue(ref, run)
  if kind_of(ref) == 'calls' then return run.created - 86400000 end
  return run.created + 2 * time_spent(run)
end

local function run_of(ref)
  local names = {
    'created', 'spent', 'since', 'running', 'stage', 'queued', 'size', 'sklearn', 'long',
  }
  local values, run = redis.call('HMGET', key(ref, 'run'), unpack(names)), {}
  for i, name in ipairs(names) do run[name] = values[i] end
  return run
end

-- A job has one new unit in the queue at a time, so that a job of many units cannot bury others.
local function queue_next_unit(ref)
  local run = run_of(ref)
  if run.queued == run.size then return end
  local unit = ref .. '/' .. run.stage .. '.' .. run.queued
  redis.call('HINCRBY', key(ref, 'run'), 'queued', 1)
  redis.call('SADD', key(ref, 'units'), unit)
  local args = {unit, tonumber(run.stage), tonumber(run.queued)}
  enqueue(UNITS, unit, 'run_unit', args, place_in_queue(ref, run))
end

-- False if the job has no such stage.
local function start_stage(ref, stage)
  local size = cjson.decode(redis.call('HGET', key(ref, 'run'), 'sizes'))[stage + 1]
  if not size then return false end
  redis.call('HSET', key(ref, 'run'), 'stage', stage, 'size', size, 'left', size, 'queued', 0)
  queue_next_unit(ref)
  signal('work', '')
  return true
end

local function drop_unit(ref, unit)
  dequeue(UNITS, unit)
  redis.call('ZREM', LEASES, unit)
  redis.call('HDEL', OWNERS, unit)
  redis.call('SREM', key(ref, 'units'), unit)
end

local function drop_work(ref)
  for _, unit in ipairs(redis.call('SMEMBERS', key(ref, 'units'))) do drop_unit(ref, unit) end
  for _, part in ipairs({'pending', 'scratch'}) do
    for _, pointer in ipairs(redis.call('HVALS', key(ref, part))) do discard(pointer) end
    redis.call('DEL', key(ref, part))
  end
end

local function finish(ref, status, error)
  if not unfinished(redis.call('HGET', key(ref), 'status')) then return end
  drop_work(ref)
  redis.call('DEL', key(ref, 'run'))
  set_status(ref, status)
  redis.call('HSET', key(ref), 'finished', now)
  if error then redis.call('HSET', key(ref), 'error', cjson.encode(error)) end
  touch(ref)
  if redis.call('HEXISTS', key(ref), 'webhook') == 1 then
    enqueue(WEBHOOKS, ref, 'deliver_webhook', {ref}, now)
  end
  signal('finished', ref)
end

function commands.submit(a)
  local ref = a.ref
  if a.idempotency and redis.call('EXISTS', key(a.idempotency)) == 1 then
    return refuse(a, 'repeat')
  end
  local waiting = tonumber(redis.call('HGET', WAITING, namespace_of(ref))) or 0
  if a.most_waiting and waiting >= a.most_waiting then return refuse(a, 'full', waiting) end
  local outcome = commands.create(a)
  if outcome[1] ~= 'created' then return outcome end

  if a.idempotency then
    redis.call('HSET', key(a.idempotency), 'ref', ref, 'digest', a.digest)
    redis.call('HSET', key(ref), 'idempotency', a.idempotency)
  end
  if a.webhook then redis.call('HSET', key(ref), 'webhook', a.webhook) end
  redis.call('SET', key(ref, 'order'), ARGV[4])
  redis.call('HSET', key(ref, 'run'),
    'sizes', cjson.encode(a.sizes), 'created', now, 'spent', 0, 'running', 0)
  set_status(ref, 'queued')
  start_stage(ref, 0)
  return {'created', redis.call('HGETALL', key(ref))}
end

function commands.idempotency(a)
  return redis.call('HMGET', key(a.name), 'ref', 'digest')
end

function commands.order(a)
  return redis.call('GET', key(a.ref, 'order'))
end

function commands.cancel(a)
  finish(a.ref, 'canceled')
  return redis.call('HGETALL', key(a.ref))
end
