# Prints the commands, flags, recipes, tables, columns and metrics, a line for each kind.
for command in $(scoria __complete "" 2>/dev/null | cut -f1 | grep -v '^:'); do
  echo "$command:" $(scoria __complete "$command" -- 2>/dev/null | cut -f1 | grep '^--')
done
echo configurations: $(scoria __complete run --config "" 2>/dev/null | cut -f1 | grep -v '^:')
printf 'name,cpu,memory,nvidia.com/gpu\nn1,8,8Gi,2\nn2,8,8Gi,2\n' >nodes.csv
printf 'job,submit,duration,user,recorded_wait,cpu,nvidia.com/gpu\na,0,9,u,0,1,1\nb,1,9,v,0,1,1\nc,2,9,u,0,1,2\nd,3,9,v,0,1,2\n' >jobs.csv
export SCORIA_FLEET=nodes.csv SCORIA_TRACE=jobs.csv
{
  scoria run --out run
  scoria compare --config default --config binpack --out compare
  scoria sweep --vary binpack.weight=0,1 --out sweep
  scoria tune --minimize wait.mean --vary binpack.weight --out tune
  scoria plan --target 'wait.max<=1m' --price 2gpu=1 --out plan
} >/dev/null 2>&1
for table in */*.arrow; do
  echo "$table:" $(scoria show "${table%/*}" "$(basename "$table" .arrow)" --format csv | head -n 1 | tr , ' ')
done
echo metrics: $(scoria show run summary --format csv | tail -n +2 | cut -d, -f1)
