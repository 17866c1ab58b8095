create table wallets (owner text primary key, balance numeric not null);

create table paidonce_handled (
  subscriber varchar(255) not null,
  event_id   varchar(255) not null,
  primary key (subscriber, event_id)
);
