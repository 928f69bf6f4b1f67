# docker compose -f docker/compose.yaml up --build
services:
  server:
    image: arbiter
    build: { context: .., dockerfile: docker/Dockerfile, target: server }
    environment:
      ARBITER_RECORD: /recordings
    ports: ["127.0.0.1:7777:7777"]
    volumes: ["recordings:/recordings"]
    read_only: true
    cap_drop: [ALL]

  bots:
    image: arbiter-client
    build: { context: .., dockerfile: docker/Dockerfile, target: client }
    command: [bots, "server:7777", --count, "16", --seconds, "600"]
    depends_on: [server]
    # The first try may come before the server listens.
    restart: "on-failure:5"
    read_only: true
    cap_drop: [ALL]

volumes:
  recordings:
