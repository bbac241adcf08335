{% snapshot members %}
{{ config(unique_key='id', strategy='timestamp', updated_at='updated_at') }}
select * from raw_members
{% endsnapshot %}
