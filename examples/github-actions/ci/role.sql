-- Run once as an administrator, in production's database; then `\password pull_requests`.
-- The role reads everything, and can change only the schemas that it creates.
create role pull_requests login in role pg_read_all_data;

do $$ begin
  execute format('grant create, temporary on database %I to pull_requests', current_database());
end $$;
