% Answers some of the cases that `ttref cases export FOLDER --format mat` wrote:
%   octave octave_client.m FOLDER && ttref cases grade FOLDER
1;

function x = left_orthogonal(x)
  for n = 1:numel(x) - 1
    [R, I, S] = size(x{n});
    [Q, T] = qr(reshape(x{n}, R * I, S), 0);
    x{n} = reshape(Q, R, I, []);
    x{n + 1} = reshape(T * x{n + 1}(:, :), rows(T), columns(x{n + 1}), []);
  end
end

function x = rounded(x, rtol)
  x = left_orthogonal(x);
  whole = norm(x{end}(:)) + realmin;
  for n = numel(x):-1:2
    [U, S, V] = svd(x{n}(:, :), "econ");
    keep = 1:max(1, sum(cumsum(flipud(diag(S) / whole) .^ 2) > rtol ^ 2 / (numel(x) - 1)));
    x{n} = reshape(V(:, keep)', numel(keep), columns(x{n}), []);
    [R, I, ~] = size(x{n - 1});
    x{n - 1} = reshape(reshape(x{n - 1}, R * I, []) * U(:, keep) * S(keep, keep), R, I, []);
  end
end

function array = dense(x)
  array = 1;
  for n = 1:numel(x)
    array = reshape(array * x{n}(:, :), [], size(x{n}, 3));
  end
  array = reshape(array, [cellfun(@columns, x(:))', 1]);
end

for file = glob(fullfile(argv(){1}, "*.mat"))'
  c = load(file{1});
  if !isfield(c, "operation") || !any(strcmp(c.operation, {"norm", "round", "to_dense"}))
    continue
  end
  answer = struct();
  try
    x = cellfun(@double, c.x, "UniformOutput", false);
    switch c.operation
      case "norm", answer.result = norm(left_orthogonal(x){end}(:));
      case "round", answer.result = rounded(x, c.rtol);
      case "to_dense", answer.result = dense(x);
    end
  catch problem
    answer.error = problem.message;
  end
  save("-v7", [file{1}(1:end - 4), ".answer.mat"], "-struct", "answer");
end
