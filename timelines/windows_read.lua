-- For each key, up to ARGV[2] members from the bound ARGV[1] on, joined; nil if it is not built.
-- Once a key has given that many, later keys stop at their first member that is older than those.
local slices, last = {}, nil
for i, key in ipairs(KEYS) do
  local first = redis.call('ZRANGE', key, 0, 0)[1]
  if not first or string.byte(first) == 0 then
    slices[i] = false
  else
    redis.call('EXPIRE', key, ARGV[3])
    local count = tonumber(ARGV[2])
    if last then
      count = math.min(count, redis.call('ZLEXCOUNT', key, ARGV[1], '[' .. last) + 1)
    end
    local members = redis.call('ZRANGEBYLEX', key, ARGV[1], '+', 'LIMIT', 0, count)
    last = last or members[count]
    slices[i] = table.concat(members)
  end
end
return slices
