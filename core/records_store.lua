-- Store each record whose ticket is still good. ARGV: the TTL, then a ticket and a record for
-- each key. An empty record means that Postgres has none; its key only has to outlive slower fills.
for i, key in ipairs(KEYS) do
  local header = redis.call('GETRANGE', key, 0, 11)
  if header ~= '' then
    local nonce, issued, stored = struct.unpack('>c4I4I4', header)
    local ticket_nonce, ticket = struct.unpack('>c4I4', ARGV[2 * i])
    if ticket_nonce == nonce and ticket > stored then
      local record = ARGV[2 * i + 1]
      local value = struct.pack('>c4I4I4', nonce, issued, ticket) .. record
      redis.call('SET', key, value, 'EX', record == '' and 60 or ARGV[1])
    end
  end
end
