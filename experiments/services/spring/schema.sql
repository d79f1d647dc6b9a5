create table line (item jsonb);
copy line from 'catalogue.jsonl';
create table item (id int primary key, name text not null, description text not null, cents int not null);
insert into item select (jsonb_populate_record(null::item, item)).* from line;
drop table line;
vacuum analyze item;
create role shop login;
grant select on item to shop;
