#!lua flags=allow-oom
-- One commit of a feed: all of it or none. Redis has no rollback, so everything that could fail is checked
-- before the first write. It may run on a full server, because it is what trims the input.
--
-- KEYS  1 lease, 2 state, 3 input, and then the others that a commit may write
-- ARGV  1 the worker's token        2 the previous commit's id, or ''
--       3 the mirror group's name   4 '1' to create that group
--       5 the cursor                6 its position
--       7 the first input entry that the worker still needs
--       8 the writes, packed: each is its key's number, its count of further words, its command and those words.
--         A command or a word comes after its length
local group, cursor, position, keep_from = ARGV[3], ARGV[5], ARGV[6], ARGV[7]

-- Some proxies insist that each call spells out its command and its key, so commit.py writes a line here for
-- each key: its wanted type, its real one, and a function for each command.
local keys = {
-- KEYS
}
for i, key in ipairs(keys) do
  if key.found ~= 'none' and key.found ~= key.type then
    return redis.error_reply('WRONGTYPE ' .. KEYS[i] .. ' is a ' .. key.found .. ', and must be a ' .. key.type)
  end
end
-- A full server may evict the lease. The previous commit's id alone lets only one of two writers through.
local holder = redis.call('GET', KEYS[1])
if holder and holder ~= ARGV[1] then
  return redis.error_reply('FENCED another worker holds the lease')
end
if (redis.call('HGET', KEYS[2], 'commit') or '') ~= ARGV[2] then
  return redis.error_reply('STALE the stored checkpoint is not the one that this worker knows')
end

local function denied(name, key, ...)
  return not redis.acl_check_cmd(name, key, ...)
    and redis.error_reply('NOPERM this user may not run ' .. name .. " on the feed's keys")
end
local writes, at = {}, 1
while at <= #ARGV[8] do
  local key, count, name
  key, count, name, at = struct.unpack('>I4I4I4c0', ARGV[8], at)
  local words = { struct.unpack('>' .. string.rep('I4c0', count), ARGV[8], at) }
  at = table.remove(words)
  -- Permission depends only on the command and the key, so any words will do that are enough for it.
  local refusal = denied(name, KEYS[key], '', '', '')
  if refusal then return refusal end
  writes[#writes + 1] = { keys[key][name], words }
end
local refusal = denied('XGROUP', 'CREATE', KEYS[3], group, cursor)
  or denied('XGROUP', 'SETID', KEYS[3], group, cursor) or denied('XINFO', 'GROUPS', KEYS[3])
  or denied('XPENDING', KEYS[3], group) or denied('XTRIM', KEYS[3], 'MINID', keep_from)
if refusal then return refusal end

-- Updates come first. Only their explicit ids can still be refused, and then nothing has been written.
for _, write in ipairs(writes) do
  write[1](unpack(write[2]))
end

-- Ids have more digits than a Lua number.
local function padded(id)
  local time, serial = string.match(id, '(%d+)-(%d+)')
  return string.rep('0', 20 - #time) .. time .. string.rep('0', 20 - #serial) .. serial
end
local function keep(id)
  if id and padded(id) < padded(keep_from) then keep_from = id end
end

if ARGV[4] == '1' then
  redis.pcall('XGROUP', 'CREATE', KEYS[3], group, cursor, 'MKSTREAM')
end
-- Without the group this is a new stream under the old name, where the cursor means nothing.
if redis.pcall('XGROUP', 'SETID', KEYS[3], group, cursor, 'ENTRIESREAD', position).err then
  return 1
end
for _, reply in ipairs(redis.call('XINFO', 'GROUPS', KEYS[3])) do
  local other = {}
  for i = 1, #reply, 2 do other[reply[i]] = reply[i + 1] end
  if other.name ~= group then
    keep(other['last-delivered-id'])
    keep(redis.call('XPENDING', KEYS[3], other.name)[2])
  end
end
redis.call('XTRIM', KEYS[3], 'MINID', keep_from)
return 1
