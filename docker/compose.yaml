# The hub, Mosquitto, and four agents on three transports. See docs/guides/remote-agents.md.
# The network is internal and no port is published. That is why plain traffic and these tokens will do.
name: dealhall

x-dealhall: &dealhall
  build:
    context: ..
    dockerfile: docker/Dockerfile
  cap_drop: [ALL]

x-agent: &agent
  <<: *dealhall
  depends_on: [hub]

services:
  hub:
    <<: *dealhall
    command: >-
      serve /study.toml --out /runs/containers --host 0.0.0.0 --public-host hub --no-encryption
      --transport ws --port 8000 --transport zmq --zmq-port 5555 --broker mqtt://mosquitto:1883/dealhall
    environment:
      DEALHALL_TOKEN_ANN_SHIPPER: ${ANN_TOKEN:-example-token-for-ann}
      DEALHALL_TOKEN_BO_SHIPPER: ${BO_TOKEN:-example-token-for-bo}
      DEALHALL_TOKEN_CY_CARRIER: ${CY_TOKEN:-example-token-for-cy}
      DEALHALL_TOKEN_DI_CARRIER: ${DI_TOKEN:-example-token-for-di}
    volumes:
      - ./study.toml:/study.toml:ro
      - runs:/runs

  mosquitto:
    image: docker.io/library/eclipse-mosquitto:2
    user: "1883:1883"
    depends_on: [hub]
    entrypoint: [sh, -c]
    command:
      - >-
        until test -f /runs/containers/private/mosquitto/passwords; do sleep 0.2; done;
        cd /runs/containers/private/mosquitto && exec mosquitto -c /mosquitto.conf
    volumes:
      - ./mosquitto.conf:/mosquitto.conf:ro
      - runs:/runs:ro

  ann:
    <<: *agent
    command: agent opt2 --connect mqtt://ann.shipper@mosquitto:1883/dealhall/ann.shipper
    environment:
      DEALHALL_TOKEN: ${ANN_TOKEN:-example-token-for-ann}

  bo:
    <<: *agent
    command: agent rv --connect ws://hub:8000/ws
    environment:
      DEALHALL_TOKEN: ${BO_TOKEN:-example-token-for-bo}

  cy:
    <<: *agent
    command: agent opt --connect mqtt://cy.carrier@mosquitto:1883/dealhall/cy.carrier
    environment:
      DEALHALL_TOKEN: ${CY_TOKEN:-example-token-for-cy}

  di:
    <<: *agent
    command: agent is --connect tcp://hub:5555
    environment:
      DEALHALL_TOKEN: ${DI_TOKEN:-example-token-for-di}

networks:
  default:
    internal: true

volumes:
  runs:
