-- CreateSchema
create schema if not exists "main"

-- DropSchema
drop schema if exists "main" cascade

-- CreateTable from a query
create table "db"."main"."orders" as (
select 1 as id, 'a' as note
)

-- CreateTable, replacing
drop table if exists "db"."main"."orders" cascade;
create table "db"."main"."orders" as (
select 1 as id, 'a' as note
)

-- CreateTable, temporary
create temporary table "pg_temp"."orders__batch" as (
select 1 as id, 'a' as note
)

-- CreateTable, empty
create table if not exists "db"."main"."orders" (
  "id" integer not null,
  "Note ""1""" text,
  primary key (id)
)

-- CreateTable with a contract
create table "db"."main"."orders" (
  "id" integer not null,
  "Note ""1""" text,
  primary key (id)
);
insert into "db"."main"."orders" ("id", "Note ""1""")
(select "id", "Note ""1""" from (
select 1 as id, 'a' as note
) as model_subq)

-- CreateTable with source names
create table "db"."main"."orders" (
  id integer
);
insert into "db"."main"."orders" (id)
(select id from (
select 1 as id, 'a' as note
) as model_subq)

-- CreateTable with settings
create unlogged table "db"."main"."orders_new" as (
select 1 as id, 'a' as note
)

-- CreateTable with table_properties
create table "db"."main"."orders" as (
select 1 as id, 'a' as note
)

-- CreateTable with table_format
create table "db"."main"."orders" as (
select 1 as id, 'a' as note
)

-- CloneTable
create or replace table "db"."main"."orders_new" clone "db"."main"."orders"

-- CloneTable with settings
create or replace table "db"."main"."orders_new" clone "db"."main"."orders"

-- CloneTable, temporary
create or replace table "db"."main"."orders_new" clone "db"."main"."orders"

-- SwapTables
alter table "db"."main"."orders" swap with "db"."main"."orders_new"

-- CreateView
create view "db"."main"."recent" as (
select 1 as id, 'a' as note
)

-- CreateView with settings and comments
create or replace view "db"."main"."recent" as (
select 1 as id, 'a' as note
)

-- DropRelation of kind ''
drop table if exists "db"."main"."orders" cascade

-- RenameRelation of kind ''
alter table "db"."main"."orders" rename to "orders_new"

-- DropRelation of kind 'table'
drop table if exists "db"."main"."orders" cascade

-- RenameRelation of kind 'table'
alter table "db"."main"."orders" rename to "orders_new"

-- DropRelation of kind 'view'
drop view if exists "db"."main"."orders" cascade

-- RenameRelation of kind 'view'
alter view "db"."main"."orders" rename to "orders_new"

-- DropRelation of kind 'materialized_view'
drop materialized view if exists "db"."main"."orders" cascade

-- RenameRelation of kind 'materialized_view'
alter materialized view "db"."main"."orders" rename to "orders_new"

-- DropRelation of kind 'dynamic_table'
drop dynamic table if exists "db"."main"."orders" cascade

-- RenameRelation of kind 'dynamic_table'
alter dynamic table "db"."main"."orders" rename to "orders_new"

-- AddColumn
alter table "db"."main"."orders" add column "Note ""1""" text

-- DropColumn
alter table "db"."main"."orders" drop column "Note ""1"""

-- RenameColumn
alter table "db"."main"."orders" rename column "Note ""1""" to "id"

-- RetypeColumn id
alter table "db"."main"."orders" alter column "id" set data type integer using cast("id" as integer)

-- RetypeColumn Note "1"
alter table "db"."main"."orders" alter column "Note ""1""" set data type text

-- RetypeColumn day
alter table "db"."main"."orders" alter column "day" set data type date using cast(cast("day" as text) as date)

-- InsertRows
insert into "db"."main"."orders" ("id", "Note ""1""")
select 1, 'a'

-- DeleteRows, all
delete from "db"."main"."orders"

-- DeleteRows
delete from "db"."main"."orders" as t
where t.id = 1

-- DeleteMatches
delete from "db"."main"."orders" as DBT_INTERNAL_DEST
using "db"."main"."orders_new" as DBT_INTERNAL_SOURCE
where a = b

-- UpdateMatches
update "db"."main"."orders" as DBT_INTERNAL_DEST
set "id" = 1, "Note ""1""" = 'a'
from "db"."main"."orders_new" as DBT_INTERNAL_SOURCE
where a = b

-- MergeRows
merge into "db"."main"."orders" as DBT_INTERNAL_DEST
using "db"."main"."orders_new" as DBT_INTERNAL_SOURCE
on a = b
when matched then delete
when not matched then insert (id) values (1)

-- SetComment on a view
comment on view "db"."main"."recent" is 'it''s'

-- SetComment on a column
comment on column "db"."main"."orders"."Note ""1""" is E'a\\b'
