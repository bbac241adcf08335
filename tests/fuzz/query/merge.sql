merge into t using (select * from u) s on t.a = s.a when matched and s.n > 0 then update set b = s.b when not matched then insert (a) values (s.a)
