# Secrets come from a git-ignored .env beside this file, or else from your environment.
services:
  server:
    build: .
    restart: unless-stopped
    ports:
      - "127.0.0.1:3000:3000"
    env_file:
      - .compose.env
      # Unless it is raw, Compose takes a $ in a secret for a variable. The server removes quotes.
      - { path: .env, format: raw, required: false }
    environment:
      MCP_UNQUOTE: "1"
      MCP_DATABASE: postgresql://mcp@database/mcp
      PGPASSWORD: ${POSTGRES_PASSWORD:?choose a password for the database}
    depends_on:
      database:
        condition: service_healthy

  database:
    image: postgres:18
    restart: unless-stopped
    environment:
      POSTGRES_USER: mcp
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?choose a password for the database}
    volumes:
      - database:/var/lib/postgresql
    healthcheck:
      test: ["CMD", "pg_isready", "--host=127.0.0.1", "--username=mcp"]
      interval: 5s
      start_period: 30s

volumes:
  database:
