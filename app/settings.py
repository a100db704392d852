"""Settings, read from ORELIGHT_* environment variables."""

from pathlib import Path

from platformdirs import user_data_path
from pydantic import Field, SecretStr
from pydantic_settings import BaseSettings, SettingsConfigDict


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="ORELIGHT_", env_ignore_empty=True, frozen=True, str_strip_whitespace=True
    )

    data_dir: Path = Field(default_factory=lambda: user_data_path("orelight", appauthor=False))
    database_url: SecretStr | None = None
    admin_key: SecretStr | None = None
    operator_key: SecretStr | None = None
    instrument: str = "simulator"
    serial_profile: str | None = None

    def folder(self, *, create: bool = True) -> Path:
        """The data folder, made on first use and private to this user."""
        folder = self.data_dir.expanduser().absolute()
        if create:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        return folder

    def database(self, *, create: bool = True) -> str | Path:
        if self.database_url:
            return self.database_url.get_secret_value()
        return self.folder(create=create) / "orelight.db"
