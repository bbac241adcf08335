{{ config(event_time='occurred_on') }} select * from raw_events
