-- Uncount one request. The window may have ended meanwhile, and a new key would never expire.
if tonumber(redis.call('GET', KEYS[1]) or 0) > 0 then
  redis.call('DECR', KEYS[1])
end
