-- CreateSchema
create schema if not exists "db"."main"

-- DropSchema
drop schema if exists "db"."main" cascade

-- CreateTable from a query
create table "db"."main"."orders" as (
select 1 as id, 'a' as note
)

-- CreateTable, replacing
create or replace table "db"."main"."orders" as (
select 1 as id, 'a' as note
)

-- CreateTable, temporary
create temporary table "db"."main"."_DRUMLIN__BATCH" as (
select 1 as id, 'a' as note
)

-- CreateTable, empty
create table if not exists "db"."main"."orders" (
  "id" NUMBER(38,0) not null,
  "Note ""1""" VARCHAR(16777216),
  primary key (id)
)

-- CreateTable with a contract
create table "db"."main"."orders" (
  "id" NUMBER(38,0) not null,
  "Note ""1""" VARCHAR(16777216),
  primary key (id)
) as (
select "id", "Note ""1""" from (
select 1 as id, 'a' as note
) as model
)

-- CreateTable with source names
create table "db"."main"."orders" (
  id NUMBER(38,0)
) as (
select "id" from (
select 1 as id, 'a' as note
) as model
)

-- CreateTable with settings
create or replace transient table "db"."main"."orders_new" like "db"."main"."orders" copy grants copy tags;
create or replace transient table "db"."main"."orders_new" copy grants with row access policy p on (id) with tag (t = 'x') copy tags change_tracking = true as (
select * from (
select 1 as id, 'a' as note
) as model order by id
);
alter table "db"."main"."orders_new" cluster by (id);
alter table "db"."main"."orders_new" resume recluster

-- CreateTable with table_properties
create table "db"."main"."orders" as (
select 1 as id, 'a' as note
)

-- CreateTable with table_format
-- error: drumlin does not support table_format: iceberg

-- CloneTable
create or replace transient table "db"."main"."orders_new" clone "db"."main"."orders"

-- CloneTable with settings
create or replace transient table "db"."main"."orders_new" clone "db"."main"."orders" copy grants

-- CloneTable, temporary
create or replace temporary table "db"."main"."orders_new" clone "db"."main"."orders"

-- SwapTables
alter table "db"."main"."orders" swap with "db"."main"."orders_new"

-- CreateView
create view "db"."main"."recent" as (
select 1 as id, 'a' as note
)

-- CreateView with settings and comments
create or replace secure view "db"."main"."recent" ("Note ""1""" comment 'it''s') copy grants with row access policy p on (id) with tag (t = 'x') as (
select 1 as id, 'a' as note
)

-- DropRelation of kind ''
drop table if exists "db"."main"."orders" cascade

-- RenameRelation of kind ''
alter table "db"."main"."orders" rename to "db"."main"."orders_new"

-- DropRelation of kind 'table'
drop table if exists "db"."main"."orders" cascade

-- RenameRelation of kind 'table'
alter table "db"."main"."orders" rename to "db"."main"."orders_new"

-- DropRelation of kind 'view'
drop view if exists "db"."main"."orders" cascade

-- RenameRelation of kind 'view'
alter view "db"."main"."orders" rename to "db"."main"."orders_new"

-- DropRelation of kind 'materialized_view'
drop materialized view if exists "db"."main"."orders" cascade

-- RenameRelation of kind 'materialized_view'
alter materialized view "db"."main"."orders" rename to "db"."main"."orders_new"

-- DropRelation of kind 'dynamic_table'
drop dynamic table if exists "db"."main"."orders"

-- RenameRelation of kind 'dynamic_table'
alter dynamic table "db"."main"."orders" rename to "db"."main"."orders_new"

-- AddColumn
alter table "db"."main"."orders" add column "Note ""1""" VARCHAR(16777216)

-- DropColumn
alter table "db"."main"."orders" drop column "Note ""1"""

-- RenameColumn
alter table "db"."main"."orders" rename column "Note ""1""" to "id"

-- RetypeColumn id
alter table "db"."main"."orders" alter column "id" set data type NUMBER(38,0)

-- RetypeColumn Note "1"
alter table "db"."main"."orders" alter column "Note ""1""" set data type VARCHAR(16777216)

-- RetypeColumn day
alter table "db"."main"."orders" alter column "day" set data type DATE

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
comment on column "db"."main"."orders"."Note ""1""" is 'a\\b'
