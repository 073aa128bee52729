function tarmill_resident(name, batch, flush)
% Calls one function for each file, by tarmill's protocol for resident programs.
% Uses only what both Octave (7 and later) and MATLAB (R2019a and later) document. FLUSH flushes what has been printed.
  home = pwd;
  try
    returns = nargout(name) ~= 0;
  catch problem
    if exist(name) ~= 3 && exist(name) ~= 5  % Compiled functions do not tell what they return.
      send(['{"error": ' text(['cannot call ' name ' as a function: ' problem.message]) '}']);
      return
    end
    returns = true;
  end
  send('{"ready": true}');
  line = receive();
  while ~isempty(line)
    json = native2unicode(line, 'UTF-8');
    request = jsondecode(json);
    mayShadow = ~isempty(strfind(json, '.m"'));
    try
      fields = call(name, request, returns, batch, mayShadow, home);
    catch problem
      fields = [', "error": ' text(problem.message)];
      explain(problem);
    end
    % As at the end of a process, so that the outputs are whole.
    fclose('all');
    flush();
    send(sprintf('{"id": %d%s}', request.id, fields));
    line = receive();
  end
end

function fields = call(name, request, returns, batch, mayShadow, home)
  argument = request.path;
  if isfield(request, 'argument')
    argument = request.argument;
  end
  if isfield(request, 'seed')
    setenv('TARMILL_SEED', sprintf('%d', request.seed));
  end
  if isfield(request, 'resumed')
    setenv('TARMILL_RESUMED', repmat('1', 1, request.resumed));
  end
  % The current folder comes first on the path, and no input may stand in for a function that is used here.
  % Going back each time would take as long as all the rest.
  if mayShadow
    back = onCleanup(@() cd(home));
  end
  cd(request.dir);
  result = [];
  if returns
    result = feval(name, argument);
  else
    feval(name, argument);
  end
  clear back
  fields = '';
  if batch && returns && ~iscell(result)
    result = num2cell(result);
  end
  if batch && returns
    fields = [', "result": ' list(cellfun(@encodeResult, result(:)', 'UniformOutput', false))];
  elseif ~isNothing(result)
    fields = [', "result": ' encode(result)];
  end
end

function explain(problem)
  fprintf(2, 'error: %s\n', problem.message);
  for frame = problem.stack(:)'
    if isempty(strfind(frame.file, 'tarmill_resident'))
      fprintf(2, '    in %s at line %d\n', frame.name, frame.line);
    end
  end
end

% The descriptors are opened for each message, since the function may close all files.
function line = receive()
  requests = fopen('/dev/fd/3', 'r');
  % Reading a line would wait for more than the one request that there is.
  line = zeros(1, 0, 'uint8');
  byte = fread(requests, 1, '*uint8');
  while byte ~= 10
    line(end + 1) = byte;
    byte = fread(requests, 1, '*uint8');
  end
  fclose(requests);
end

function send(line)
  replies = fopen('/dev/fd/4', 'w');
  fwrite(replies, [unicode2native(line, 'UTF-8'), 10]);
  fclose(replies);
end

function yes = isNothing(value)
  yes = isnumeric(value) && isequal(size(value), [0 0]);
end

function json = encodeResult(value)
  json = 'null';
  if ~isNothing(value)
    json = encode(value);
  end
end

% Octave's jsonencode keeps 15 digits, and writes a small number as 0.
function json = encode(value)
  if ischar(value) && (isrow(value) || isempty(value))
    json = text(value);
  elseif ischar(value)
    json = encode(cellstr(value));
  elseif isa(value, 'containers.Map')
    json = object(cellfun(@num2str, keys(value), 'UniformOutput', false), values(value));
  elseif isa(value, 'string')
    json = jsonencode(value);
  elseif ~(isstruct(value) || iscell(value) || islogical(value) || isnumeric(value))
    error('the function returned a %s, which cannot be written as JSON', class(value));
  elseif isnumeric(value) && ~isreal(value)
    error('the function returned a complex number, which JSON cannot hold. Return real() and imag() apart');
  elseif ~isvector(value) && ~isempty(value)
    sizes = size(value);
    json = list(arrayfun(@(row) encode(reshape(value(row, :), [sizes(2:end) 1])), 1:sizes(1), 'UniformOutput', false));
  elseif iscell(value)
    json = list(cellfun(@encode, value, 'UniformOutput', false));
  elseif ~isscalar(value)
    json = list(arrayfun(@encode, value, 'UniformOutput', false));
  elseif isstruct(value)
    json = object(fieldnames(value), struct2cell(value));
  elseif islogical(value)
    json = mat2str(full(value));
  else
    json = number(full(value));
  end
end

function json = number(value)
  if isnan(value)
    json = 'null';
  elseif isinf(value)
    json = [repmat('-', 1, value < 0) '1e999'];
  elseif isinteger(value) && value < 0
    json = sprintf('%d', value);
  elseif isinteger(value)
    json = sprintf('%u', value);
  else
    % The fewest digits that give the same number back.
    for digits = [15 16 17] - 8 * isa(value, 'single')
      json = sprintf('%.*g', digits, value);
      if cast(str2double(json), class(value)) == value
        break
      end
    end
  end
end

function json = text(value)
  json = jsonencode(reshape(value, 1, []));
end

function json = list(items)
  json = ['[' joined(items) ']'];
end

function json = object(names, items)
  json = ['{' joined(cellfun(@(name, item) [text(name) ': ' encode(item)], names, items, 'UniformOutput', false)) '}'];
end

function json = joined(items)
  json = sprintf('%s, ', items{:});
  json = json(1:end - 2);
end
