-- For wrk: asks for the paths of a file in turn, and prints a summary as JSON. A second file is a body to POST.
local requests, turn = {}, 0

function init(arguments)
  local body = arguments[2] and io.open(arguments[2]):read("*a")
  for path in io.lines(arguments[1]) do
    requests[#requests + 1] = wrk.format(body and "POST" or "GET", path, nil, body)
  end
end

function request()
  turn = turn % #requests + 1
  return requests[turn]
end

function done(summary, latency)
  local errors = summary.errors
  print(string.format(
    '{"requests": %d, "seconds": %f, "p99_ms": %f, "failed": %d}',
    summary.requests, summary.duration / 1e6, latency:percentile(99) / 1e3,
    errors.connect + errors.read + errors.write + errors.status + errors.timeout
  ))
end
